"""An oTree project with the same study as the one that crowdlab is timed on."""

import secrets

SESSION_CONFIGS = [{"name": "two_stage", "app_sequence": ["two_stage"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 0, "participation_fee": 0}
SESSION_FIELDS = ["pools"]
LANGUAGE_CODE = "en"
REAL_WORLD_CURRENCY_CODE = "GBP"
USE_POINTS = False
SECRET_KEY = secrets.token_hex()
