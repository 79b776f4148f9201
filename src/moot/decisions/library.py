"""`reopen` and `review` as `import moot` offers them. Apart, since a plain run needs neither."""

from moot.decisions.reopen import reopen as _reopen
from moot.decisions.review import review as _review
from moot.run.arguments import blocking

reopen_async, review_async = _reopen, _review
reopen, review = blocking(reopen_async), blocking(review_async)
