"""Divide rows into training and test rows, keeping copies and each subject's rows together.

`holdout` is the way in. It runs `scan`, which reads a little about every row; `own_output`, which
refuses a table that is balanced already, with the help of `appended_rows`; `groups`, which joins
what `subjects` and `copies` find; and `stratify`, which deals the groups out. With `--time`,
`by_time` replaces the last two.
"""
