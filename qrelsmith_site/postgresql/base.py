"""Django's PostgreSQL backend, with the transactions of one project queued on a lock.

That is the order that SQLite gives them, so the rules need no second form. Each project has a
lock of its own, and reads take none. Plain judging queues by topic: see `projects.topic_turns`.
"""

from django.db.backends.postgresql import base

from projects.database import project_in_hand
from projects.topic_turns import take_turn


class DatabaseWrapper(base.DatabaseWrapper):
    def set_autocommit(
        self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False
    ) -> None:
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)
        # Only the start of an outermost atomic block passes this flag.
        if force_begin_transaction_with_broken_autocommit and not autocommit:
            try:
                take_turn(project_in_hand.get(), self)
            except BaseException:
                # No atomic block will end this transaction.
                self.close()
                raise
