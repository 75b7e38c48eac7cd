package wire

// FailureNote begins the note of a simulated job that a deadlock or an error ended. The cause follows.
const FailureNote = "the simulated job ended early: "

// SamplingNote begins a recorder's note that some or all clock samples are lost. The cause follows.
const SamplingNote = "CPU time is missing: "
