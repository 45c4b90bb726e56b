- name: bare banner
  parents: 2
  author: Queue Robot <queue@example.com>
  branch_authors: [Author One <One@Example.com>, Author Two <two@example.com>]
  message: |
    Merge pull request #12 from Author-One/retry/dial

    Automatic merge from submit-queue

    Retry the dial

    The first attempt often fails.
  want:
    - {dialect: submit-queue, number: 12, forge: github, title: Retry the dial, body: The first attempt often fails.,
       author: author-one, author_email: one@example.com, co_authors: [Author Two], merged_by: Queue Robot,
       source_branch: retry/dial, batch: null, note_state: absent}
- name: a batch keeps its order
  message: "Merge pull request #12 from a/b\n\nAutomatic merge from submit-queue (batch tested with PRs 15, 12, 9)\n\nTitle"
  want: [{batch: [15, 12, 9], title: Title, body: null, note_state: unknown, refs: null}]
- name: full stop only
  message: "Merge pull request #12 from a/b\n\nAutomatic merge from submit-queue.\n\nTitle"
  want: [{dialect: submit-queue, title: Title, batch: null}]
- name: link sentence
  message: "Merge pull request #12 from a/b\n\nAutomatic merge from submit-queue. To copy this, read <a href=\"https://example.com/a\">this</a>.\n\nTitle"
  want: [{dialect: submit-queue, title: Title, batch: null}]
- name: batch, link and two full stops
  message: "Merge pull request #12 from a/b\n\nAutomatic merge from submit-queue (batch tested with PRs 12, 13). Read <a href=\"https://example.com/a\">this</a>..\n\nTitle"
  want: [{dialect: submit-queue, title: Title, batch: [12, 13]}]
- name: plain address
  message: "Merge pull request #12 from a/b\n\nAutomatic merge from submit-queue. Read https://example.com/issues/9.\n\nTitle"
  want: [{title: Title, refs: null}]
- name: the older bot gives no title
  message: "Merge pull request #12 from a/b\n\nAuto commit by PR queue bot"
  want: [{dialect: github-merge, title: null, note_state: unknown}]
- name: a mirror's numbers are the main repository's
  repo: kubernetes/api
  message: "Merge pull request #12 from a/b\n\nAutomatic merge from submit-queue\n\nTitle\n\nKubernetes-commit: 0123abc0123abc"
  want: [{number: 12, number_repo: kubernetes/kubernetes}]
- name: several cherry-picks
  message: |
    Merge pull request #30 from author-one/automated-cherry-pick-of-#10-#11-upstream-release-1.2

    Automatic merge from submit-queue.

    Automated cherry pick of #10: Close the file #11: Close it once

    Cherry pick of #10 #11 on release-1.2.
  want: [{number: 30, refs: ["cherry_picks #10", "cherry_picks #11"]}]
- name: the Revert button
  branch_authors: [Author One <7+author-one@users.noreply.github.com>]
  parents: 2
  message: |
    Merge pull request #13 from example/revert-12-retry

    Automatic merge from submit-queue

    Revert "Retry the dial"

    Reverts example/app#12
  want: [{author: author-one, is_revert: true, is_reland: null, refs: ["reverts #12 Retry the dial"]}]
- name: a dump has no number, and has lost spaces
  kind: text
  repo: dumps
  message: |
    Automatic merge from submit-queue (batch tested with PRs 4, 5).
    Title
    Fixes#1#2
    Fixesother/app#3
    Closes https://github.com/other/app/issues/6https://github.com/other/app/issues/7
    @other/reviewers
  want:
    - {dialect: submit-queue, number: null, forge: null, author: null, title: Title, batch: [4, 5], teams: [other/reviewers],
       refs: ["closes #1", "relates #2", "closes other/app#3", "closes other/app#6", "relates other/app#7"]}
- name: a dump with no-break spaces
  kind: text
  message: "Automatic merge\u00a0from submit-queue\nTitle\nFixes\u00a0#1"
  want: [{refs: ["closes #1"]}]
- name: text with no banner
  kind: text
  message: "Automatic merge from submit-queue was slow today"
  want: []
