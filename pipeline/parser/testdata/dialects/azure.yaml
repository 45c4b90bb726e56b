- name: work items are no issues
  message: "Merged PR 12: Close the pipe (#7)\n\nRelated work items: #3, #4"
  want: [{dialect: azure, forge: azure, number: 12, tracker_keys: ["AB#3", "AB#4"], refs: ["mentions #7"]}]
- name: a title cut with dots
  message: "Merged PR 12: Close the pi...\n\nClose the pipe\n\nIt leaked."
  want: [{title: Close the pipe, body: It leaked.}]
- name: quoted in a squash
  message: "Sync (#7)\n\n* Merged PR 12: Close the pipe"
  want: [{dialect: squash, number: 7}]
