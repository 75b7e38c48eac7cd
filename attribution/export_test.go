package attribution

var IndexOf = indexOf
