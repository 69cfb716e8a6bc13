"""Who may use the console: invitations, sign-in and throttles."""
