# Fits each model of a JSON list with lm and car, and prints the results as JSON.
suppressMessages({library(jsonlite); library(car)})
paths <- commandArgs(TRUE)
cases <- read.csv(paths[1], stringsAsFactors = TRUE)
attempt <- function(value) tryCatch(suppressWarnings(suppressMessages(value)), error = function(e) NULL)
fitted_with <- function(model, coding) {
  options(contrasts = c(paste0("contr.", coding), "contr.poly"))
  cases$weight <- if (model$weighted) cases$w else 1
  lm(as.formula(model$formula), cases, weights = weight)
}
squares <- function(table, terms) if (!is.null(table)) list(ss = table[terms, "Sum Sq"], df = table[terms, "Df"])
results <- lapply(fromJSON(paths[2], simplifyVector = FALSE), function(model) {
  fit <- fitted_with(model, model$coding)
  terms <- attr(terms(fit), "term.labels")
  vifs <- if (attr(terms(fit), "intercept")) attempt(vif(fit))
  sequential <- anova(fit)
  list(
    terms = terms, names = names(coef(fit)), estimates = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))),
    summary = c(AIC(fit), BIC(fit), summary(fit)$r.squared, summary(fit)$adj.r.squared, summary(fit)$fstatistic[[1]]),
    studentized = unname(rstudent(fit)), cook = unname(cooks.distance(fit)),
    hc3 = attempt(unname(sqrt(diag(hccm(fit, "hc3"))))),
    vif = unname(if (is.matrix(vifs)) vifs[, 1] else vifs),
    type1 = squares(sequential[match(terms, rownames(sequential)), ], seq_along(terms)),
    type2 = squares(attempt(Anova(fit, type = 2)), terms),
    type3 = squares(attempt(Anova(fitted_with(model, "sum"), type = 3)), terms)
  )
})
cat(toJSON(results, digits = NA, na = "null", null = "null"))
