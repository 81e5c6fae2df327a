"""Series: challenges that open and are assessed by themselves, release by release."""
