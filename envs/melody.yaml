channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - pandas>=3.0
  - pyarrow>=17
  - pydantic>=2.9
  - charset-normalizer>=3.4
  - jinja2>=3.1
  - mido>=1.2.10
  - music21>=9.9
  - pyreadstat>=1.3
  - pysoundfile>=0.13
  - python-calamine>=0.4
  - scikit-learn>=1.5
  - scipy>=1.14
  - soxr-python>=0.5
