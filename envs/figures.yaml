channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy>=2.0
  - pandas>=3.0
  - pyarrow>=17
  - pydantic>=2.9
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - pillow>=10
  - plotly>=6
  - ruamel.yaml>=0.18
  - scipy>=1.14
