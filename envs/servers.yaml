channels:
  - conda-forge
dependencies:
  - python=3.12
  - openai>=2.0
  - pydantic>=2.9
  - ruamel.yaml>=0.18
