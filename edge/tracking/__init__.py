"""Mask to blobs to tracks. Fixed regions and given boxes are tracks too."""
