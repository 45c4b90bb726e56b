- name: numbered
  message: |
    net: close the pipe

    This reverts CL 11, which broke @marker tests.

    Fixes other/tracker#3
    For other/tracker#4

    Change-Id: I0123
    GitHub-Pull-Request: example/app#7
    Reviewed-on: https://review.example.com/c/app/+/12
    Reviewed-by: Reviewer One <reviewer@example.com>
  want:
    - {dialect: gerrit, forge: gerrit, number: 12, title: "net: close the pipe", reviewers: [Reviewer One], mentions: null,
       refs: ["reverts #11", "closes other/tracker#3", "relates other/tracker#4"]}
- name: Gerrit's forerunner
  message: "net: close the pipe\n\nIt leaked.\n\nR=golang-dev, reviewer-one\nCC=list\nhttps://example.com/cl/12"
  want: [{dialect: gerrit, number: 12, body: It leaked., reviewers: [reviewer-one]}]
- name: no number
  side: true
  message: "Close the pipe\n\nCloses-Bug: #3\nRelated-Bug: 4\nChange-Id: I0123\nDepends-On: https://github.com/other/lib/pull/5"
  want:
    - {dialect: gerrit, number: null, refs: ["closes launchpad.net/bugs#3", "relates launchpad.net/bugs#4", "depends_on other/lib#5"]}
- name: Gerrit's merge
  parents: 2
  message: "Merge \"Quote \"this\" too\" into stable"
  want: [{dialect: gerrit, title: Quote "this" too, note_state: unknown}]
- name: of several changes
  parents: 2
  message: "Merge changes I0123,I4567\n\n* changes:\n  Second\n  First"
  want: [{dialect: gerrit, title: Second}]
- name: Gitea
  repo: gitea.example.com/group/app
  message: "Close the pipe (#12)\n\nReviewed-on: https://gitea.example.com/group/app/pulls/12"
  want: [{dialect: gitea, number: 12, number_repo: null, title: Close the pipe}]
- name: trailers with no blank line above
  message: "Close the pipe\n\nIt leaked.\nChange-Id: I0123\nReviewed-on: https://review.example.com/12"
  want: [{number: 12, body: It leaked., trailers: ["Change-id: I0123", "Reviewed-on: https://review.example.com/12"]}]
