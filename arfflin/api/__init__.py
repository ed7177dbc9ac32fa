"""The calls whose results print themselves. They join the layers below to the reports."""
