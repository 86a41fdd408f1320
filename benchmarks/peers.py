"""What users would run instead. Each peer imports only what it needs: python peers.py NAME SOURCE [DESTINATION]"""

import json
import sys


def orjson_schema(source):
    import jsonschema_rs
    import orjson

    text = {"type": "string"}
    properties = {"prompt": {**text, "minLength": 1}, "referenceResponse": text, "category": text}
    validator = jsonschema_rs.validator_for({"type": "object", "required": ["prompt"], "properties": properties})
    with open(source, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                record = orjson.loads(line)
            except orjson.JSONDecodeError as error:
                print(number, error)
                continue
            if not validator.is_valid(record):
                for error in validator.iter_errors(record):
                    print(number, error.message)


def json_to_mera(source, destination):
    with open(source, encoding="utf-8") as file:
        questions = [
            {
                "instruction": 0,
                "inputs": {"question": record["prompt"]},
                "outputs": record["referenceResponse"],
                "meta": {"id": number, "category": record["category"]},
            }
            for number, record in enumerate(map(json.loads, file), 1)
        ]
    with open(destination, "w", encoding="utf-8") as file:
        json.dump({"access": "private", "data": questions}, file, indent=4, ensure_ascii=False)


def json_from_mera(source, destination):
    with open(destination, "w", encoding="utf-8") as file:
        for question in json_load(source)["data"]:
            record = {
                "prompt": "{question}".format(**question["inputs"]),
                "referenceResponse": question["outputs"],
                "category": question["meta"]["category"],
            }
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def json_load(source):
    with open(source, encoding="utf-8") as file:
        return json.load(file)


def pandas_table(source, destination):
    import pandas

    read = {"csv": pandas.read_csv, "xlsx": pandas.read_excel, "parquet": pandas.read_parquet}
    read[source.rpartition(".")[2]](source).to_json(destination, orient="records", lines=True, force_ascii=False)


def pandas_sample(source, destination):
    import pandas

    chosen = pandas.read_json(source, lines=True).sample(1000, random_state=0)
    chosen.to_json(destination, orient="records", lines=True, force_ascii=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
