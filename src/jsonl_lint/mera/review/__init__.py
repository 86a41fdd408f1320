"""The workbook in which people review and edit a folder's questions."""
