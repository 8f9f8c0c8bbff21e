# In a clone: conda env create -f environment.yml, then conda activate plainlab
name: plainlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[cluster,dev]
