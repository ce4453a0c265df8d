"""What is asked: teams, studies, questions and the study file."""
