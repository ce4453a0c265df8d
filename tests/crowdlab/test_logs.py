import logging

from crowdlab.logs import TokenFreeFormatter


def test_secrets_in_addresses_stay_out_of_the_log():
    secret = "a1B2" * 8
    record = logging.makeLogRecord({"msg": f"Error: /p/{secret}/ and /admin/join/{secret}/"})
    assert TokenFreeFormatter().format(record).endswith("Error: /p/…/ and /admin/join/…/")
