# The provider listing for Beam YAML. Include it under `providers`.
- type: python
  config: {}
  transforms:
    ExtractText: etv_beam.transforms.for_yaml.extract_text
    EnrichWithText: etv_beam.transforms.for_yaml.enrich_with_text
    ChunkPages: etv_beam.transforms.for_yaml.chunk_pages
    AsRows: etv_beam.transforms.AsRows
