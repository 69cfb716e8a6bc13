from django.contrib.auth.management.commands import changepassword

from recsite import command


class Command(command.Command, changepassword.Command):
    """Django's own, on the site's database and no other."""
