# Fits each model of a JSON list with glm, car and sandwich, and prints the results as JSON.
suppressMessages({library(jsonlite); library(car); library(sandwich)})
attempt <- function(value) tryCatch(suppressWarnings(suppressMessages(value)), error = function(e) NULL)
results <- lapply(fromJSON(commandArgs(TRUE)[1], simplifyVector = FALSE), function(model) suppressWarnings({
  cases <- read.csv(model$file, stringsAsFactors = TRUE)
  cases$weight <- if (model$weighted) cases$w else 1
  # glm's tolerance for aliased columns follows its epsilon, so it is brought to rest by starting again.
  fit <- glm(as.formula(model$formula), model$family, cases, weight)
  for (again in 1:6) fit <- update(fit, start = replace(coef(fit), is.na(coef(fit)), 0))
  errors <- function(covariance) attempt(unname(sqrt(diag(covariance))))
  quasi <- startsWith(model$family, "quasi")
  terms <- attr(terms(fit), "term.labels")
  second <- attempt(Anova(fit, test.statistic = if (quasi) "F" else "LR")[terms, ])
  first <- anova(fit, test = if (quasi) "F" else "Chisq")[terms, ]
  vifs <- attempt(vif(fit))
  link <- predict(fit, se.fit = TRUE)
  list(
    names = names(coef(fit)), estimates = unname(coef(fit)), se = errors(vcov(fit)),
    p = unname(coef(summary(fit))[, 4]), hc1 = errors(vcovHC(fit, "HC1")), hc3 = errors(vcovHC(fit, "HC3")),
    summary = c(nobs(fit), df.residual(fit), deviance(fit), fit$null.deviance, AIC(fit), BIC(fit)),
    fitted = unname(fitted(fit)), leverage = unname(hatvalues(fit)),
    studentized = unname(rstudent(fit)), cook = unname(cooks.distance(fit)),
    link = unname(link$fit), link_se = unname(link$se.fit),
    terms = terms, vif = unname(if (is.matrix(vifs)) vifs[, 1] else vifs),
    type1 = first$Deviance, type1_p = first[[ncol(first)]], type2 = second[[1]], type2_p = second[[length(second)]]
  )
}))
cat(toJSON(results, digits = NA, na = "null", null = "null"))
