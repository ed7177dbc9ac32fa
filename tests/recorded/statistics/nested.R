# Writes nested.tsv: R's tests between nested models, and the AIC of the larger, on clinics.csv.
suppressMessages({library(splines); library(sandwich)})
d <- read.csv("../../../datasets/clinics.csv"); d$cured <- factor(d$cured); d$ward <- factor(d$ward)
pairs <- list(
  c("age", "age + dose * ward"), c("1", "age"), c("age", "poly(age, 3)"),
  c("poly(age, 2) + dose", "dose + poly(age, 3)"), c("age + ward", "ns(age, 4) + ward"),
  c("relevel(ward, 'b')", "ward * dose"), c("w", "factor(w)"), c("I(age + dose)", "age + dose"),
  c("I(ward == 'c')", "ward"))
kinds <- list(
  list("LeastSquares", "score ~", gaussian()), list("Logistic", "cured ~", binomial()),
  list("GLM", "visits ~ offset(log(days)) +", poisson()),
  list("GLM --family gamma", "cost ~", Gamma("log")))
rows <- NULL
for (kind in kinds) for (flags in c("--errors classical", "--errors hc3", "--group clinic",
                                    "--errors classical --weight-column w")) {
  is_lm <- kind[[1]] == "LeastSquares"; d$weight <- if (grepl("weight", flags)) d$w else 1
  for (pair in c(pairs, if (is_lm) list(c("0 + age", "age"), c("1", "0 + ward")))) {
    if (pair[1] == "w" && grepl("weight", flags)) next
    texts <- paste(kind[[2]], pair)
    m <- lapply(texts, function(f) if (is_lm) lm(as.formula(f), d, weights = weight) else
      glm(as.formula(f), kind[[3]], d, weights = weight, epsilon = 1e-14, maxit = 100))
    df <- m[[2]]$rank - m[[1]]$rank
    if (grepl("classical", flags)) {
      a <- anova(m[[1]], m[[2]], test = if (is_lm) "F" else "Chisq"); p <- a[2, ncol(a)]
      statistic <- if (is_lm) a$F[2] else a$Deviance[2] / summary(m[[2]])$dispersion
    } else {
      is_grouped <- grepl("group", flags)
      V <- if (is_grouped) vcovCL(m[[2]], cluster = d$clinic) else vcovHC(m[[2]], "HC3")
      R <- t(MASS::Null(qr.solve(model.matrix(m[[2]]), model.matrix(m[[1]]))))
      g <- R %*% coef(m[[2]]); wald <- drop(t(g) %*% solve(R %*% V %*% t(R), g))
      rest <- if (is_grouped) length(unique(d$clinic)) - 1 else if (is_lm) m[[2]]$df.residual else Inf
      statistic <- if (is_lm) wald / df else wald; p <- pf(wald / df, df, rest, lower.tail = FALSE)
    }
    rows <- rbind(rows, data.frame(learner = paste(kind[[1]], flags), small = texts[1],
      large = texts[2], df, statistic = signif(statistic, 9), p = signif(p, 9),
      aic = signif(AIC(m[[2]]), 9)))
  }
}
write.table(rows, "nested.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
