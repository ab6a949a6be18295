# R's answers for test_choosing_against_r.py. Arguments: a CSV file, and a JSON list of jobs.
library(jsonlite)
words <- commandArgs(TRUE)
whole <- read.csv(words[1], na.strings = "", stringsAsFactors = TRUE)
whole$case <- seq_len(nrow(whole))
log_slopes <- list("y" = function(y) 0, "log(y)" = function(y) -log(y),
                   "sqrt(y)" = function(y) -log(2 * sqrt(y)), "I(1/y)" = function(y) -2 * log(y))

answer <- function(job) {
  used <- unique(c(unlist(lapply(job$formulas, function(text) all.vars(as.formula(text)))), job$weights))
  data <- whole[complete.cases(whole[used]) & !whole$case %in% job$omit, ]
  if (!is.null(job$where)) data <- data[which(eval(parse(text = job$where), data)), ]
  data <- droplevels(data)
  data$weight <- if (is.null(job$weights)) 1 else data[[job$weights]]
  flags <- sprintf("I(1 * (case == %d))", intersect(unlist(job$flag), data$case))
  fitted <- function(text) lm(as.formula(paste(c(text, flags), collapse = " + ")), data, weights = weight)
  figures <- function(model, jacobian = 0) list(
    n = nobs(model), df_residual = df.residual(model), rss = deviance(model),
    r_squared = summary(model)$r.squared, adj_r_squared = summary(model)$adj.r.squared,
    aic = AIC(model) - 2 * jacobian, bic = BIC(model) - 2 * jacobian)

  if (length(job$formulas) > 1) {
    models <- lapply(job$formulas, fitted)
    responses <- sub(" ~.*", "", unlist(job$formulas))
    alike <- responses[1] == responses[2]
    jacobians <- lapply(responses, function(response) if (alike) 0 else sum(log_slopes[[response]](data$y)))
    test <- if (alike) anova(models[[1]], models[[2]])
    return(list(models = Map(figures, models, jacobians), f = test$F[2], p = test[["Pr(>F)"]][2]))
  }
  # Every subset of the terms that keeps hierarchy.
  terms <- attr(terms(as.formula(job$formulas[[1]])), "term.labels")
  variance <- sigma(fitted(job$formulas[[1]]))^2
  subsets <- lapply(seq_len(2^length(terms)) - 1, function(bits) terms[bitwAnd(bits, 2^(seq_along(terms) - 1)) > 0])
  lapply(Filter(function(some) all(unlist(strsplit(some, ":")) %in% some), subsets), function(some) {
    model <- fitted(paste(c("y ~ 1", some), collapse = " + "))
    c(figures(model), list(terms = as.list(some), cp = deviance(model) / variance - nobs(model) + 2 * model$rank))
  })
}
cat(toJSON(lapply(read_json(words[2]), answer), auto_unbox = TRUE, digits = NA, null = "null"))
