# R's answers for the jobs of random_panels.py, from sandwich, car and emmeans.
suppressMessages({library(jsonlite); library(sandwich); library(emmeans)})

answer <- function(job) {
  data <- read.csv(job$file, na.strings = "", stringsAsFactors = TRUE)
  needed <- c(all.vars(as.formula(job$formula)), job$cluster, job$time, job$panel)
  data <- droplevels(data[complete.cases(data[needed]), ])
  if (!is.null(job$time)) data <- data[do.call(order, unname(data[c(job$panel, job$time)])), ]
  flags <- sprintf("flag%d", intersect(unlist(job$flagged), data$case))
  for (flag in flags) data[[flag]] <- 1 * (paste0("flag", data$case) == flag)
  formula <- as.formula(paste(c(job$formula, flags), collapse = " + "))
  model <- if (job$family == "gaussian") lm(formula, data, weights = weight) else {
    first <- glm(formula, job$family, data, weights = weight, epsilon = 1e-8)
    update(first, start = replace(coef(first), is.na(coef(first)), 0))
  }
  n <- nobs(model)
  df <- if (job$family %in% c("binomial", "poisson")) Inf else df.residual(model)
  V <- suppressWarnings(if (!is.null(job$cluster)) {
    df <- nlevels(data[[job$cluster]]) - 1
    K <- model$rank - if (job$cluster %in% all.vars(formula)) df else 0
    vcovCL(model, data[[job$cluster]], "HC0") * if (job$family == "gaussian") (n - 1) / (n - K) else 1
  } else if (!is.null(job$panel)) {
    # The series' own meats add up.
    scores <- estfun(model)
    meats <- lapply(split(seq_len(n), data[[job$panel]]), function(rows) {
      apart <- abs(outer(rows, rows, "-"))
      crossprod(scores[rows, ], kweights(apart / (job$lags + 1), "Bartlett") %*% scores[rows, ])
    })
    sandwich(model, meat. = Reduce(`+`, meats) / df.residual(model))
  } else if (!is.null(job$time)) {
    NeweyWest(model, lag = job$lags, prewhite = FALSE, adjust = TRUE)
  } else if (!is.null(job$kind)) vcovHC(model, toupper(job$kind)) else vcov(model, complete = FALSE))

  b <- na.omit(coef(model))
  own <- !startsWith(names(b), "flag")
  wald <- function(hypothesis) {
    test <- car::linearHypothesis(model, hypothesis, vcov. = V, singular.ok = TRUE, test = "Chisq")
    f <- test$Chisq[2] / test$Df[2]
    c(f, pf(f, test$Df[2], df, lower.tail = FALSE))
  }
  found <- list(se = sqrt(diag(V))[own], p = 2 * pt(-abs(b / sqrt(diag(V))), df)[own], names = names(b)[own])
  found$tests <- lapply(job$hypotheses, function(hypothesis) wald(unlist(hypothesis)))
  if (isTRUE(job$terms)) {
    table <- suppressMessages(car::Anova(model, vcov. = V))
    found$terms <- as.list(setNames(table$F, rownames(table)))
  }
  if (!is.null(job$means)) {
    grid <- suppressMessages(emmeans(model, job$means, vcov. = V, df = df, nesting = NULL, data = data))
    pairs <- summary(pairs(grid), infer = TRUE)
    found$means <- unname(as.matrix(summary(grid)[2:3]))
    found$pairs <- unname(as.matrix(pairs[c(2, 3, 5, 8)]))
  }
  found
}
cat(toJSON(lapply(read_json(commandArgs(TRUE)), answer), digits = NA, na = "null"))
