"""The parts of an XLSX file. They are read here, since openpyxl streams neither rich text nor what is hidden."""
