channels:
  - conda-forge
dependencies:
  - python=3.12
  - jinja2>=3.1
  - numpy>=2.0
  - pydantic>=2.9
  - pytorch>=2.6,<3
  - ruamel.yaml>=0.18
  - transformers>=5
