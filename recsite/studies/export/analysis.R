# The figures of the Results tab, and then models that go further. Run it beside the CSV files:
#
#   Rscript analysis.R [--pilot] [--no-exclusions]
#
# The figures need only base R. The mixed models need lme4, and the factor analysis lavaan.
# After source("analysis.R"), all that was printed is in the list `results`.

design <- NULL

FEWEST <- 5 # in each condition
options(width = 240, scipen = 20)
results <- list()

report <- function(name, title, value) {
  results[[name]] <<- value
  cat("\n==", title, "==\n")
  if (is.data.frame(value)) {
    value[] <- lapply(value, function(x) if (is.numeric(x)) round(x, 4) else x)
    print(value, row.names = FALSE)
  } else if (is.null(value)) cat("None.\n") else print(value)
}
rows <- function(items, make) do.call(rbind, lapply(items, make))
field <- function(items, name) unlist(lapply(items, `[[`, name))
flat <- function(x) diff(range(x)) < 1e-9

# The data ----

read_table <- function(name) {
  table <- read.csv(paste0(name, ".csv"), colClasses = "character", na.strings = "", encoding = "UTF-8")
  # The apostrophe that keeps a spreadsheet from running text as a formula.
  table[] <- lapply(table, function(x) sub("^'(?=[' ]*[-=+@\t\r\n])", "", x, perl = TRUE))
  table
}
arguments <- commandArgs(trailingOnly = TRUE)
everyone <- read_table("participants")
pilot <- "--pilot" %in% arguments || !any(everyone$pilot == "FALSE" & everyone$status == "finished") && any(everyone$pilot == "TRUE")
everyone <- everyone[everyone$pilot == pilot, ]
kept <- everyone$status == "finished" & (everyone$excluded == "FALSE" | "--no-exclusions" %in% arguments)
people <- everyone$participant[kept]
cat(length(people), "participants analysed.", if (pilot) "This is PILOT data.", "\n")
if (!length(people)) {
  advice <- "For a pilot, export with its data included."
  if (any(everyone$status == "finished")) advice <- "All who finished are excluded. To include them, run: Rscript analysis.R --no-exclusions"
  stop("Nobody is left to analyse. ", advice, call. = FALSE)
}

tasks <- read_table("tasks")
tasks <- tasks[tasks$participant %in% people, ]
answers <- read_table("answers")
answers <- answers[answers$participant %in% people & !is.na(answers$answer), ]
shapes <- setNames(field(design$outcomes, "shape"), field(design$outcomes, "key"))
outcome_of <- function(key) {
  switch(shapes[[key]],
    score = as.numeric(tasks[[paste0("score_", key)]]),
    skewed = as.numeric(tasks[[key]]),
    yes_no = as.numeric(as.logical(tasks[[key]]))
  )
}
# For each outcome, a matrix of people by conditions.
values <- sapply(names(shapes), simplify = FALSE, function(key) {
  wide <- matrix(NA_real_, length(people), length(design$conditions))
  wide[cbind(match(tasks$participant, people), match(tasks$condition, design$conditions))] <- outcome_of(key)
  wide
})
place <- function(conditions) match(conditions, design$conditions)
group_of <- function(condition) which(vapply(design$groups, function(group) condition %in% group, TRUE))

# Each condition ----

wilson <- function(x) as.numeric(suppressWarnings(prop.test(sum(x), length(x), correct = FALSE))$conf.int)
describe <- function(x, shape) {
  x <- x[!is.na(x)]
  n <- length(x)
  ends <- if (n < 2) c(NA, NA) else if (shape == "yes_no") wilson(x) else mean(x) + qt(c(.025, .975), n - 1) * sd(x) / sqrt(n)
  if (shape == "skewed") ends[1] <- max(0, ends[1])
  data.frame(n, mean = mean(x), low = ends[1], high = ends[2], sd = sd(x), median = median(x))
}
report("descriptives", "Outcomes in each condition, with 95% intervals", rows(names(shapes), function(outcome) {
  rows(design$conditions, function(condition) {
    cbind(outcome, condition, describe(values[[outcome]][, place(condition)], shapes[[outcome]]))
  })
}))

# Two conditions ----

standardized <- function(t, size, df) { # with its interval from the noncentral t
  end <- function(p) uniroot(function(ncp) pt(t, df, ncp) - p, t + c(-3, 3), extendInt = "downX", tol = 1e-10)$root
  suppressWarnings(c(t, end(.975), end(.025))) / sqrt(size)
}
dominance <- function(x, y) vapply(x, function(each) mean(sign(each - y)), 0)
correlation <- function(r, variance, df) { # with its interval by Fisher's z
  if (abs(r) > 1 - 1e-12) c(r, NA, NA) else c(r, tanh(atanh(r) + qt(c(.025, .975), df) * sqrt(variance) / (1 - r^2)))
}
newcombe <- function(a, b, paired) {
  phi <- 0
  if (paired && !flat(a) && !flat(b)) {
    covariance <- mean(a * b) - mean(a) * mean(b)
    if (covariance > 0) covariance <- max(0, covariance - .5 / length(a))
    phi <- covariance / sqrt(mean(a) * (1 - mean(a)) * mean(b) * (1 - mean(b)))
  }
  x <- abs(wilson(a) - mean(a))
  y <- rev(abs(wilson(b) - mean(b)))
  mean(a) - mean(b) + c(0, c(-1, 1) * sqrt(pmax(0, x^2 - 2 * phi * x * y + y^2)))
}
result <- function(test, found = list(), size = NA, effect = NA, difference = NA) {
  first <- function(x) if (is.null(x)) NA else unname(x[1])
  data.frame(
    test, statistic = first(found$statistic), df = first(found$parameter), p = first(found$p.value), size,
    effect = effect[1], effect_low = effect[2], effect_high = effect[3],
    difference = difference[1], difference_low = difference[2], difference_high = difference[3], row.names = NULL
  )
}
compare <- function(a, b, shape, paired) {
  n <- length(a)
  m <- length(b)
  if (min(n, m) < FEWEST) return(result("too little data"))
  same <- if (shape != "score") (if (paired) all(a == b) else flat(c(a, b))) else if (paired) flat(a - b) else flat(a) && flat(b)
  if (same) return(result("no variation"))
  switch(paste(shape, if (paired) "within" else "between"),
    "score between" = {
      test <- t.test(a, b)
      d <- standardized(t.test(a, b, var.equal = TRUE)$statistic, n * m / (n + m), n + m - 2)
      result("Welch", test, "Hedges' g", d * (1 - 3 / (4 * (n + m) - 9)), c(mean(a) - mean(b), test$conf.int))
    },
    "score within" = {
      test <- t.test(a, b, paired = TRUE)
      result("paired t", test, "Cohen's dz", standardized(test$statistic, n, n - 1), c(test$estimate, test$conf.int))
    },
    "skewed between" = {
      test <- wilcox.test(a, b, exact = max(n, m) < 50 && !anyDuplicated(c(a, b)))
      variance <- var(dominance(a, b)) / n + var(dominance(b, a)) / m
      result("Mann-Whitney", test, "rank-biserial r", correlation(2 * test$statistic / (n * m) - 1, variance, n + m - 2))
    },
    "skewed within" = {
      changes <- round(a - b, 9)[a != b]
      k <- length(changes)
      test <- wilcox.test(changes, exact = n < 50 && k == n && !anyDuplicated(abs(changes)))
      shares <- dominance(changes, -changes)
      r <- correlation(4 * test$statistic / (k * (k + 1)) - 1, 4 * mean((shares - mean(shares))^2) / k, k - 1)
      result("Wilcoxon", test, "rank-biserial r", r)
    },
    "yes_no between" = {
      test <- fisher.test(rbind(c(sum(a), n - sum(a)), c(sum(b), m - sum(b))))
      result("Fisher", test, "odds ratio", c(test$estimate, test$conf.int), newcombe(a, b, FALSE))
    },
    "yes_no within" = {
      test <- binom.test(sum(a > b), sum(a != b))
      shares <- c(test$estimate, test$conf.int)
      result("McNemar", test["p.value"], "odds ratio", shares / (1 - shares), newcombe(a, b, TRUE))
    }
  )
}
contrast <- function(outcome, condition, baseline) {
  a <- values[[outcome]][, place(condition)]
  b <- values[[outcome]][, place(baseline)]
  paired <- group_of(condition) == group_of(baseline)
  given <- function(x) x[!is.na(if (paired) a + b else x)]
  cbind(outcome, condition, baseline, compare(given(a), given(b), shapes[[outcome]], paired))
}

hypotheses <- rows(design$hypotheses, function(h) contrast(h$outcome, h$condition, h$baseline))
if (!is.null(hypotheses)) {
  hypotheses <- within(cbind(hypothesis = paste0("H", seq_along(design$hypotheses)), hypotheses), {
    holm <- ifelse(is.na(p), NA, p.adjust(ifelse(is.na(p), 1, p), "holm"))
  })
  higher <- with(hypotheses, ifelse(is.na(difference), effect, difference) > 0)
  as_expected <- ifelse(higher == (field(design$hypotheses, "expect") == "higher"), "supported", "contradicted")
  hypotheses$conclusion <- with(hypotheses, ifelse(is.na(p), "untested", ifelse(holm < design$significance, as_expected, "not supported")))
}
report("hypotheses", "Hypotheses, with Holm's correction", hypotheses)
report("pairs", "Pairs of conditions, not corrected", rows(design$pairs, function(pair) {
  rows(names(shapes), function(outcome) contrast(outcome, pair[1], pair[2]))
}))

# Main effects and interactions ----

factor_names <- field(design$factors, "name")
is_within <- field(design$factors, "within")
subsets <- function(x) unlist(lapply(seq_along(x), function(k) combn(length(x), k, function(i) x[i], FALSE)), FALSE)
# A row for each condition: orthonormal contrasts for some factors' interaction.
coding <- function(term) {
  do.call(rbind, lapply(seq_along(design$conditions), function(condition) {
    Reduce(kronecker, init = 1, lapply(design$factors[term], function(each) {
      levels <- unique(each$levels)
      contr.poly(length(levels))[match(each$levels[condition], levels), ]
    }))
  }))
}
effects_on <- function(outcome) {
  y <- if (shapes[[outcome]] == "skewed") log1p(values[[outcome]]) else values[[outcome]]
  groups <- lapply(design$groups, function(group) {
    given <- y[, place(group), drop = FALSE]
    list(places = place(group), y = given[complete.cases(given), , drop = FALSE])
  })
  sizes <- vapply(groups, function(group) nrow(group$y), 0)
  if (min(sizes) < FEWEST) return(NULL)
  firsts <- rep(vapply(groups, function(group) group$places[1], 0), sizes)
  parts <- c(list(integer()), subsets(which(!is_within)))
  blocks <- lapply(parts, function(part) coding(part)[firsts, , drop = FALSE])
  rows(subsets(seq_along(factor_names)), function(term) {
    z <- rows(groups, function(group) group$y %*% coding(term[is_within[term]])[group$places, , drop = FALSE])
    left <- function(blocks) if (length(blocks)) qr.resid(qr(do.call(cbind, blocks)), z) else z
    tested <- vapply(parts, identical, TRUE, term[!is_within[term]])
    spread <- crossprod(left(blocks))
    error <- sum(diag(spread))
    if (error < 1e-15) return(NULL)
    effect <- sum(left(blocks[!tested])^2) - error
    df <- c(ncol(blocks[tested][[1]]), nrow(z) - length(groups)) * error^2 / sum(spread^2)
    f <- (effect / df[1]) / (error / df[2])
    data.frame(
      outcome, term = paste(factor_names[term], collapse = " x "), F = f, df1 = df[1], df2 = df[2],
      p = pf(f, df[1], df[2], lower.tail = FALSE), partial_eta_squared = effect / (effect + error)
    )
  })
}
if (length(design$conditions) > 2) {
  title <- "Analysis of variance: type III, Greenhouse-Geisser, times and counts as log(1 + x)"
  report("effects", title, rows(names(shapes), effects_on))
}
if (length(design$factors) > 1) {
  report("levels", "Each level's average over its conditions", rows(names(shapes), function(outcome) {
    rows(design$factors, function(each) {
      means <- tapply(colMeans(values[[outcome]], na.rm = TRUE), factor(each$levels, unique(each$levels)), mean)
      data.frame(outcome, factor = each$name, level = names(means), mean = as.numeric(means))
    })
  }))
}

# Attrition, questions and scales ----

withdrawals <- read_table("withdrawals")
attrition <- rows(design$conditions, function(condition) {
  status <- everyone$status[everyone$condition %in% condition & everyone$status != "active"]
  left <- sum(as.numeric(withdrawals$withdrawn[withdrawals$condition %in% condition & withdrawals$pilot == pilot]))
  data.frame(first_condition = condition, people = length(status) + left, unfinished = sum(status != "finished") + left)
})
report("attrition", "Attrition, among those no longer under way", attrition)
counts <- with(attrition[attrition$people > 0, ], rbind(unfinished, people - unfinished))
if (ncol(counts) > 1 && all(rowSums(counts) > 0)) {
  test <- if (ncol(counts) == 2) fisher.test else chisq.test
  report("attrition_p", "Unequal attrition: p", suppressWarnings(test(counts))$p.value)
}

# A question about no task goes under all the conditions that the person had.
first <- everyone$condition[match(answers$participant, everyone$participant)]
theirs <- vapply(first, function(each) paste(design$groups[[group_of(each)]], collapse = ", "), "", USE.NAMES = FALSE)
answers$among <- ifelse(is.na(answers$condition), theirs, answers$condition)
summarise <- function(types, make) {
  rows(Filter(function(q) q$type %in% types, design$questions), function(q) {
    given <- answers[answers$question == q$key, ]
    rows(unique(given$among), function(among) cbind(question = q$key, among, make(given$answer[given$among == among], q)))
  })
}
report("numbers", "Ratings and numbers, as given", summarise(
  c("agreement", "differential", "slider", "number"), function(x, q) describe(as.numeric(x), "score")
))
report("options", "Options: how many picked each, or its mean rank", summarise(c("choice", "multiple", "ranking"), function(x, q) {
  picks <- if (q$type == "choice") as.list(x) else strsplit(x, " | ", fixed = TRUE)
  rows(unique(unlist(picks)), function(option) {
    ranks <- vapply(picks, function(each) match(option, each), 0)
    data.frame(option, n = length(x), value = if (q$type == "ranking") mean(ranks) else sum(!is.na(ranks)))
  })
}))

rated <- Filter(function(q) q$scale != "", design$questions)
scales <- Filter(function(keys) length(keys) > 1, if (length(rated)) split(field(rated, "key"), field(rated, "scale")))
task_scales <- scales[names(scales) %in% names(shapes)]
several_tasks <- any(is_within)
# A row for each person, or each task, and a column for each of these statements.
statements <- function(keys, given = answers) {
  given <- given[given$question %in% keys, ]
  tapply(as.numeric(given$score), list(paste(given$participant, given$position), factor(given$question, keys)), sum)
}
report("reliability", "Cronbach's alpha, with Feldt's interval", rows(names(scales), function(scale) {
  apart <- several_tasks && scale %in% names(task_scales)
  rows(if (apart) design$conditions else "", function(condition) {
    x <- statements(scales[[scale]], answers[!apart | answers$condition %in% condition, ])
    x <- x[complete.cases(x), , drop = FALSE]
    n <- nrow(x)
    k <- ncol(x)
    if (n < FEWEST || flat(rowSums(x))) return(NULL)
    alpha <- k / (k - 1) * (1 - sum(apply(x, 2, var)) / var(rowSums(x)))
    ends <- 1 - (1 - alpha) * qf(c(.975, .025), n - 1, (n - 1) * (k - 1))
    data.frame(scale, condition, alpha, low = ends[1], high = ends[2])
  })
}))

# Beyond the Results tab ----

# A model that cannot be fitted, as in a small pilot, says why and stops nothing else.
attempt <- function(what, code) {
  say <- function(condition) cat("Note on ", what, ": ", trimws(conditionMessage(condition)), "\n", sep = "")
  tryCatch(
    withCallingHandlers(code,
      warning = function(w) { say(w); invokeRestart("muffleWarning") },
      message = function(m) { say(m); invokeRestart("muffleMessage") }
    ),
    error = function(e) { say(e); NULL }
  )
}
has <- function(package) {
  found <- requireNamespace(package, quietly = TRUE)
  if (!found) cat('\nFor more, run install.packages("', package, '").\n', sep = "")
  found
}

# A scale is modelled statement by statement, and any other outcome task by task, if people did several.
mixed_model <- function(outcome) {
  data <- data.frame(participant = tasks$participant, position = as.numeric(tasks$position), scenario = tasks$scenario)
  columns <- paste0("factor_", factor_names)
  for (i in seq_along(columns)) {
    levels <- design$factors[[i]]$levels
    coded <- contr.sum(unique(levels))
    colnames(coded) <- paste0("=", head(unique(levels), -1))
    data[[columns[i]]] <- C(factor(levels[place(tasks$condition)], unique(levels)), coded)
  }
  terms <- c(
    paste(columns, collapse = " * "), if (several_tasks) "position",
    if (length(unique(data$scenario)) > 1) "scenario", "(1 | participant)"
  )
  if (outcome %in% names(task_scales)) {
    given <- answers[answers$question %in% task_scales[[outcome]], ]
    task <- match(paste(given$participant, given$position), paste(tasks$participant, tasks$position))
    data <- cbind(data[task, ], y = as.numeric(given$score), statement = given$question)
    terms <- c(terms, "statement", if (several_tasks) "(1 | participant:position)")
  } else if (several_tasks) {
    data$y <- if (shapes[[outcome]] == "skewed") log1p(outcome_of(outcome)) else outcome_of(outcome)
  } else {
    return(NULL)
  }
  if (flat(na.omit(data$y))) return(NULL)
  formula <- reformulate(terms, "y")
  if (shapes[[outcome]] == "yes_no") lme4::glmer(formula, data, binomial) else lme4::lmer(formula, data)
}
if (length(design$conditions) > 1 && has("lme4")) {
  cat("\n")
  results$models <- Filter(Negate(is.null), sapply(names(shapes), simplify = FALSE, function(outcome) {
    attempt(outcome, mixed_model(outcome))
  }))
  title <- "Mixed models, with Wald intervals. A level's term is its distance from the mean of all levels"
  report("mixed", title, rows(names(results$models), function(outcome) attempt(outcome, {
    fixed <- coef(summary(results$models[[outcome]]))
    data.frame(
      outcome, term = rownames(fixed), estimate = fixed[, 1], se = fixed[, 2],
      low = fixed[, 1] - qnorm(.975) * fixed[, 2], high = fixed[, 1] + qnorm(.975) * fixed[, 2]
    )
  })))
}

# Of the scales asked after a task if there are several, and otherwise of all that were asked once.
asked_once <- scales[!several_tasks | !names(scales) %in% names(task_scales)]
analysed <- if (length(task_scales) > 1) task_scales else asked_once
if (length(analysed) > 1 && has("lavaan")) {
  cat("\n")
  invisible(attempt("the factor analysis", {
    data <- statements(unlist(analysed), if (several_tasks) answers else transform(answers, position = 0))
    data <- data.frame(q = data, participant = sub(" .*", "", rownames(data)))
    model <- paste0("scale.", names(analysed), " =~ ", vapply(analysed, function(keys) paste0("q.", keys, collapse = " + "), ""))
    cluster <- if (anyDuplicated(data$participant)) "participant"
    results$cfa <- lavaan::cfa(paste(model, collapse = "\n"), data, estimator = "MLR", std.lv = TRUE, cluster = cluster)
    if (!lavaan::lavInspect(results$cfa, "converged")) stop("it did not converge, as is usual with few participants.")
    loadings <- lavaan::standardizedSolution(results$cfa)
    report("loadings", "Confirmatory factor analysis: standardized loadings", as.data.frame(loadings[loadings$op == "=~", ]))
    measures <- c("chisq.scaled", "df", "pvalue.scaled", "cfi.robust", "tli.robust", "rmsea.robust", "srmr")
    report("fit", "Its fit", lavaan::fitMeasures(results$cfa, measures))
  }))
}
