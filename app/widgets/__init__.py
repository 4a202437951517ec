"""What the panels and the window share: small controls, the theme, dialogs, and the entries of menus."""
