# conda picks the CUDA build of pytorch where it sees a GPU's driver.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - pandas>=3.0
  - pyarrow>=17
  - pydantic>=2.9
  - av>=14
  - pillow>=10
  - pip
  - platformdirs>=4.0
  - pysoundfile>=0.13
  - pytorch>=2.9,<3
  - scipy>=1.14
  - soxr-python>=0.5
