package tune

// A plain loop beats the call of a routine on up to FewNumbers, or FewNumbersInGo where that is not vectorised.
// They are constants, since reading a table would cost such calls too much.
const FewNumbers, FewNumbersInGo = 10, 64
