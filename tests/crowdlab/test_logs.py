import json
import logging

import pytest

from crowdlab.logs import JsonFormatter, PlainFormatter

SECRET = "a1B2" * 8
ADDRESSES = (
    "Key (token)=({})",
    "/p/{}/",
    "/admin/join/{}/",
    "/api/v1/participants/{}/",
    "/s/x/?invitation={}",
)


@pytest.mark.parametrize("formatter", [PlainFormatter(), JsonFormatter()])
@pytest.mark.parametrize("address", ADDRESSES)
def test_secrets_in_addresses_stay_out_of_the_log(formatter, address):
    line = formatter.format(logging.makeLogRecord({"msg": f"Error: {address.format(SECRET)}"}))
    assert f"Error: {address.format('…')}" in line


def test_a_structured_line_is_one_json_object():
    record = logging.makeLogRecord({"msg": "two\nlines", "levelname": "ERROR", "status_code": 500})
    line = JsonFormatter().format(record)
    assert "\n" not in line
    assert {"message": "two\nlines", "level": "ERROR", "status": 500}.items() <= json.loads(
        line
    ).items()
