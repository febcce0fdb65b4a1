# Prints KernSmooth's median milliseconds for a new bandwidth, then for dpill (NA if it fails).
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
values <- readBin(arguments[1], "double", 2 * n)
x <- values[1:n]
y <- values[(n + 1):(2 * n)]
timed <- function(work) {
  started <- Sys.time()
  force(work)
  1000 * as.numeric(Sys.time() - started, units = "secs")
}
taus <- diff(range(x)) / as.numeric(arguments[-(1:2)])
invisible(KernSmooth::locpoly(x, y, bandwidth = taus[1]))
each <- sapply(taus, function(tau) timed(KernSmooth::locpoly(x, y, degree = 1, bandwidth = tau, gridsize = 1000L)))
cat(median(each), if (n > 1e6) NA else tryCatch(timed(KernSmooth::dpill(x, y)), error = function(e) NA))
