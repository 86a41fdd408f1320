"""Checks that only MERA's datasets need."""
