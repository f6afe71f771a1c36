"""The one expression language of rules and triggers: Jinja, in a strict sandbox."""
