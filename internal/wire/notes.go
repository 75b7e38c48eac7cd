package wire

// FailureNote begins the note of a simulated job that a deadlock or an error ended. The cause follows.
const FailureNote = "the simulated job ended early: "
