package schemas

// lineageViews follow a change to its reverts, backports and releases.
var lineageViews []View
