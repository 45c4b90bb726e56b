- name: the last address counts
  message: |
    unix: close the pipe

    As in
    PR-URL: https://github.com/example/app/pull/9

    It leaked here too.

    Fixes: https://github.com/example/app/issues/3
    Refs: https://example.com/bug/4
    PR-URL: https://github.com/example/app/pull/12/files
    Reviewed-By: Reviewer One <reviewer@example.com>
  want: [{dialect: node, number: 12, fingerprint: null, reviewers: [Reviewer One], refs: ["mentions #9", "closes #3"]}]
- name: a backport
  message: "Title\n\nPR-URL: https://github.com/example/app/pull/12\nBackport-PR-URL: https://github.com/example/app/pull/15"
  want: [{number: 15, refs: ["cherry_picks #12"]}]
