"""Derives the regular functions of the acl module from the public headers, at build time."""
