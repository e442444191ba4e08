"""Turns stored figures into tables and plots. It measures nothing."""
