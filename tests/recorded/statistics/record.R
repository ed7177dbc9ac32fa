# Writes answers.tsv: R's figures for each kind of model and of standard errors, on clinics.csv.
suppressMessages({library(car); library(sandwich)})
d <- read.csv("../../../datasets/clinics.csv"); d <- d[order(d$week), ]; d$cured <- factor(d$cured)
right <- "~ age + dose * ward"
models <- list(
  list("LeastSquares", paste("score", right), gaussian()),
  list("LeastSquares", "score ~ 0 + ward + age + dose", gaussian()),
  list("Logistic --positive yes", paste("cured", right), binomial()),
  list("GLM", paste("visits", right, "+ offset(log(days))"), poisson()),
  list("GLM --family gamma", paste("cost", right), Gamma("log")))
errors <- list(
  "--errors classical" = vcov,
  "--errors hc3" = function(m) vcovHC(m, "HC3"),
  "--group clinic" = function(m) vcovCL(m, cluster = d$clinic),
  "--time week" = function(m) NeweyWest(m, lag = 4, prewhite = FALSE, adjust = TRUE))
wald_anova <- getS3method("Anova", "default")
rows <- NULL
for (model in models) for (kind in names(errors)) for (weighted in c(FALSE, TRUE)) {
  f <- as.formula(model[[2]]); d$weight <- if (weighted) d$w else 1
  is_lm <- model[[3]]$family == "gaussian"; classical <- kind == "--errors classical"
  m <- if (is_lm) lm(f, d, weights = weight) else
    glm(f, model[[3]], d, weights = weight)
  # Fisher scoring nears the gamma's optimum slowly, and stops before the last digits are there.
  if (!is_lm) for (again in 1:40) m <- update(m, start = coef(m))
  V <- errors[[kind]](m); test <- if (is_lm) "F" else "Chisq"
  a <- if (classical) Anova(m) else wald_anova(m, vcov. = V, test.statistic = test)
  a <- a[rownames(a) != "Residuals", ]
  h <- linearHypothesis(m, c("age = 0.1 * dose", "wardb + wardc = 0.5"), vcov. = V, test = test)
  figures <- list(
    estimate = coef(m), standard_error = sqrt(diag(V)),
    anova = setNames(a[[ncol(a) - 1 - (!is_lm && classical)]], rownames(a)),
    hypothesis = c(statistic = h[[test]][2]))
  if (classical) {
    new <- d[1:2, ]; p <- predict(m, new, se.fit = TRUE)
    q <- if (model[[3]]$family %in% c("binomial", "poisson")) qnorm(0.975) else qt(0.975, m$df.residual)
    figures <- c(figures, list(
      p = coef(summary(m))[, 4], anova_p = setNames(a[[ncol(a)]], rownames(a)),
      hypothesis_p = c(p = h[[ncol(h)]][2]),
      fit = c(aic = AIC(m), bic = BIC(m), log_likelihood = logLik(m), deviance = deviance(m),
              null_deviance = if (!is_lm) m$null.deviance),
      confidence_upper = model[[3]]$linkinv(p$fit + q * p$se.fit),
      leverage = hatvalues(m)[1:2], cooks_distance = cooks.distance(m)[1:2],
      pearson = residuals(m, "pearson")[1:2], deviance = residuals(m, "deviance")[1:2],
      studentised = rstudent(m)[1:2]))
  }
  flags <- paste(model[[1]], kind, if (weighted) "--weight-column w")
  for (figure in names(figures)) rows <- rbind(rows, data.frame(
    flags = trimws(flags), formula = model[[2]], figure = figure,
    values = paste(names(figures[[figure]]), signif(figures[[figure]], 9), collapse = " ")))
}
write.table(rows, "answers.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
