# Reads a folder into JSON. Run it with:
#   etv-beam yaml pipelines/extract.yaml --jinja_variables='{"input": "samples", "output": "out"}'
pipeline:
  transforms:
    - type: Create
      name: Documents
      config:
        elements:
          - path: {{ input | tojson }}

    - type: ExtractText
      input: Documents
      config:
        field: path
        error_handling:
          output: failures

    - type: MapToFields
      name: Texts
      input: ExtractText
      config:
        fields: {source: source, page: page, text: text}

    - type: WriteToJson
      name: WritePages
      input: Texts
      config:
        path: {{ (output ~ "/pages.json") | tojson }}

    - type: WriteToJson
      name: WriteFailures
      input: ExtractText.failures
      config:
        path: {{ (output ~ "/failures.json") | tojson }}

providers:
  - type: python
    config: {}
    transforms:
      ExtractText: etv_beam.transforms.for_yaml.extract_text
