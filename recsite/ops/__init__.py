"""Running a site: the server and its health, the database's set-up, backups and housekeeping."""
