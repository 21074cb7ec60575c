channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - pandas>=3.0
  - pyarrow>=17
  - pydantic>=2.9
  - charset-normalizer>=3.4
  - pyreadstat>=1.3
  - python-calamine>=0.4
  - ruamel.yaml>=0.18
  - scipy>=1.14
  - threadpoolctl>=3.1
  - pip
  - pip:
      - factor-analyzer>=0.5.1
