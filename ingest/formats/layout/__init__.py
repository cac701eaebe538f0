"""Recovers paragraphs, headings and tables from lines placed on pages, whether a PDF or OCR gave them."""
