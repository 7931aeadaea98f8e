"""The Dash app: its shell, its pages and the components that they share."""
