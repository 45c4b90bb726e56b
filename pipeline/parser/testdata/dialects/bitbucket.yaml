- name: Cloud
  message: "Merged in fix (pull request #12)\n\nClose the pipe\n\nApproved-by: Reviewer One"
  want: [{dialect: bitbucket, forge: bitbucket, number: 12, title: Close the pipe, source_branch: fix, reviewers: [Reviewer One]}]
- name: Cloud, edited
  message: "4 -> default (pull request #12)"
  want: [{dialect: bitbucket, number: 12, title: 4 -> default}]
- name: Cloud, reverted
  message: "Revert \"Merged in fix (pull request #12)\""
  want: [{dialect: direct}]
- name: Server
  message: |
    Pull request #12: APP-34 close the pipe

    Merge in PROJ/app from fix to master

    Updates #3.

    Squashed commit of the following:

    commit 0123abcd
    Author: Author One <one@example.com>

        Fixes #99
  want:
    - {dialect: bitbucket-server, number: 12, title: APP-34 close the pipe, source_branch: fix, body: "Updates #3.",
       tracker_keys: [APP-34], refs: ["relates #3"]}
- name: Server, no hash sign
  message: "Pull request 12: 34 close the pipe"
  want: [{number: 12, title: 34 close the pipe}]
- name: Server, where the only number is an issue
  message: "Pull request: Fix #3: close the pipe"
  want: [{dialect: bitbucket-server, number: null, refs: ["closes #3"]}]
- name: Server, easily taken for GitHub
  message: "Merge pull request #12 in PROJ/app from fix to master\n\n* commit '0123abcd':\n  Subject"
  want: [{dialect: bitbucket-server, forge: bitbucket, number: 12, source_branch: fix, body: null}]
- name: Server, titled by hand
  message: "Merge: close the pipe\n\n* commit '0123abcd':\n  Subject"
  want: [{dialect: bitbucket-server, title: close the pipe}]
