# conda picks the CUDA build of pytorch where it sees a GPU's driver; see generate_hub.yaml.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - av>=14
  - numpy>=2.0
  - pandas>=3.0
  - pyarrow>=17
  - pydantic>=2.9
  - pysoundfile>=0.13
  - pytorch>=2.11,<3
  - scikit-learn>=1.6
  - scipy>=1.14
  - soxr-python>=0.5
  - transformers>=5.27
