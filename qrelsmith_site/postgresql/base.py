"""Django's PostgreSQL backend, with the transactions of one project queued on a lock.

That is the order that SQLite gives them, so the rules need no second form. Each project has a
lock of its own, and reads take none.
"""

from django.db.backends.postgresql import base

from projects.database import lock_project, project_in_hand


class DatabaseWrapper(base.DatabaseWrapper):
    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        # Only the start of an outermost atomic block passes this flag.
        if force_begin_transaction_with_broken_autocommit and not autocommit:
            try:
                lock_project(project_in_hand.get(), self)
            except BaseException:
                # No atomic block will end this transaction.
                self.close()
                raise
