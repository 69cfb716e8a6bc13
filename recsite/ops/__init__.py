"""Running a site: the server, the database's set-up, backups and pruning."""
