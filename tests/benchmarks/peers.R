# Prints R's milliseconds for: locpoly with a new bandwidth, dpill, and loess's curve computed directly and interpolated.
# A figure is NA where the peer fails, or would take minutes.
arguments <- commandArgs(trailingOnly = TRUE)
n <- as.integer(arguments[2])
values <- readBin(arguments[1], "double", 2 * n)
x <- values[1:n]
y <- values[(n + 1):(2 * n)]
span <- as.numeric(arguments[3])
taus <- diff(range(x)) / as.numeric(arguments[-(1:3)])
grid <- data.frame(x = seq(min(x), max(x), length.out = 1000))

timed <- function(work, most = Inf) {
  if (n > most) {
    return(NA)
  }
  started <- Sys.time()
  failed <- inherits(try(suppressWarnings(work), silent = TRUE), "try-error")
  if (failed) NA else 1000 * as.numeric(Sys.time() - started, units = "secs")
}
loess_curve <- function(surface) predict(loess(y ~ x, span = span, surface = surface, statistics = "none"), grid)

invisible(KernSmooth::locpoly(x, y, bandwidth = taus[1]))
invisible(loess(dist ~ speed, cars))
each <- sapply(taus, function(tau) timed(KernSmooth::locpoly(x, y, degree = 1, bandwidth = tau, gridsize = 1000L)))
cat(
  median(each),
  timed(KernSmooth::dpill(x, y), most = 1e6),
  timed(loess_curve("direct"), most = 1e4),
  timed(loess_curve("interpolate"), most = 1e6)
)
