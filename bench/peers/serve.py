"""Runs one peer for bench/python.ts: a line of input gets the answer, then each count of calls gets their time."""

import base64
import importlib
import json
import sys
import time


def decode_array(value):
    if value.keys() != {"base64", "dtype"}:
        return value
    return importlib.import_module("numpy").frombuffer(bytearray(base64.b64decode(value["base64"])), value["dtype"])


def main():
    replies, sys.stdout = sys.stdout, sys.stderr

    def reply(value):
        print(json.dumps(value, default=lambda array: array.tolist()), file=replies, flush=True)

    module, function = sys.argv[1].split(".")
    try:
        arguments = json.loads(sys.stdin.readline(), object_hook=decode_array)
        run = getattr(importlib.import_module(module), function)(**arguments)
    except ModuleNotFoundError as error:
        return reply({"missing": error.name})
    start = time.perf_counter()
    reply({"answer": run(), "firstMs": 1000 * (time.perf_counter() - start)})
    for line in sys.stdin:
        start = time.perf_counter()
        for _ in range(int(line)):
            run()
        reply(1000 * (time.perf_counter() - start))


if __name__ == "__main__":
    main()
