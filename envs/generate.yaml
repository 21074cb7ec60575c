channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - pysoundfile>=0.13
  - scipy>=1.14
