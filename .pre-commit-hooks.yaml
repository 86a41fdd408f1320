- id: jsonl-lint
  name: jsonl-lint
  description: Check Bedrock JSONL files and MERA folders.
  entry: jsonl-lint check --force-exclude
  language: python
  files: '(\.(?i:jsonl)|(^|/)(raw_dataset_meta|raw_readme_(en|ru)|shots|test)\.json)$'
  # Several files of one MERA folder must reach one run, or the folder is checked, and fixed, twice.
  require_serial: true
