"""Makes the API calls on standard input, one JSON object a line, at the endpoint in the environment."""
import functools
import json
import sys

import boto3

client = functools.cache(boto3.client)
for line in sys.stdin:
    edit = json.loads(line)
    service, method = edit["call"].split(".")
    getattr(client(service), method)(**edit["request"])
